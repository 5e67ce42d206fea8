"""Line and branch coverage."""
