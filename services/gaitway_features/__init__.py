"""The stream worker: it turns cameras' frames into walks with signatures."""
