"""Where frames come from: cameras, folders and the simulated greenhouse."""
