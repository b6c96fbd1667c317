"""A folder that other software fills with pictures, as a camera."""
