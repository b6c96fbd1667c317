"""Everything that is said over MQTT, and the one place that speaks it."""
