"""From plants' daily areas to what can be said of their groups. Pure: no clock, thread or file."""
