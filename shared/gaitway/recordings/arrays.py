from gaitway.recordings.archives import open_zip

__all__ = ["open_zip"]
