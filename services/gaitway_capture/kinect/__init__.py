"""The Kinect v2 as a source of frames. It is tested on pykinect2's own code, never on hardware."""
