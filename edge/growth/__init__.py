"""From readings over time to daily areas, growth rates and events. Pure: only the frames' own times count."""
