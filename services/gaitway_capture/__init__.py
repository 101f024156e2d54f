"""The camera node's agent: it publishes a Kinect's, a video's or a file's frames."""
