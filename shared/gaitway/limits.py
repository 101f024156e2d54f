"""Every stated limit. Each is far above real use, and input past it is refused before the work."""

UPLOAD_BYTES = 256 * 2**20
"""A request's body, or a recording's file. Twenty seconds of skeletons as text take 0.5 MB."""

UNPACKED_BYTES = 256 * 2**20
"""What a gzip file, a zip archive, a NumPy array or a table's values may grow to."""

FRAMES = 108_000
"""Frames in one recording, over all its bodies: an hour at 30 frames a second."""

PICTURES = 9_000
"""Frames in one uploaded video or stack of masks: five minutes at 30 frames a second."""

FPS_RANGE = (1, 1000)
"""The lowest and the highest frame rate that a caller or a file may state."""

IMAGE_PIXELS = 4_096 * 2_304
"""Pixels in one mask image or one frame of video."""

MASK_PIXELS = 2**31
"""Pixels in all the mask images of one recording: a thousand at 1920 × 1080."""

BODIES = 64
"""Body ids in one recording. A Kinect tracks six at once."""

COLUMNS = 2_000
"""Columns of a table. Azure's 32 joints with orientations and confidence take 256."""

JSON_DEPTH = 32
"""Arrays and objects inside one another."""

JSON_FRAME_BYTES = 2**20
"""One frame of a JSON recording. Six bodies as Kinectron writes them take 50 kB."""

MANIFEST_BYTES = 64 * 2**20
"""A manifest: about a million rows."""

GROUPED = 5_000
"""Recordings that are sorted into people at once. Each one's line lists all the others."""

TOP = 1_000
"""Candidates in one result."""

TEXT_LENGTH = 200
"""Characters in an id, a name or a label."""

LIST_ITEMS = 1_000
"""Items on one page of a list."""

REQUESTS_PER_S = 2_000
"""Requests that one key may make in a second, to one process."""

BATCH_BYTES = 2 * 2**20
"""One batch from a camera. A fifth of a second of six skeletons takes 12 kB."""

BATCH_FRAMES = 1_000
"""Frames in one batch, over all its tracks."""

BATCH_AGE_S = 24 * 3600
"""How long a batch may wait on its camera's node."""

BACKLOG_BATCHES = 1_200
"""Batches of one camera that wait to be stored, four minutes' worth, before it is told to wait."""

DOCUMENT_BYTES = 2**20
"""The body of a request that carries no recording."""

NOTE_LENGTH = 2_000
"""Characters in a note of consent or a webhook's address."""

ATTRIBUTES_BYTES = 16 * 2**10
"""A subject's attributes, as JSON."""

FILES = 100
"""Recordings in one request."""

HEAVY_UPLOADS = 2
"""How many videos, or uploads that unpack to over 2 MiB, one process reads at a time."""

LIGHT_UPLOADS = 4
"""The same for smaller uploads."""

READING_S = 900
"""How long a heavy upload may take to get its turn and be read."""

BODY_BYTES_PER_S = 1_000
"""The least rate at which a request's body must arrive."""

CONNECTIONS = 10_000
"""Open connections to one process."""

WRONG_KEYS_AT_ONCE = 20
"""Wrong keys that one process refuses without delay."""

WRONG_KEYS_PER_S = 2
"""The rate at which that allowance is refilled."""

LIVE_WALK_S = 120
"""One walk past a camera. A track that goes on for longer starts another."""

LIVE_WALK_FRAMES = 7_200
"""The same in frames, for a camera that is very fast or whose clock stands still."""

SNAPSHOT_PX = 256
"""The longer side of a walker's snapshot."""

SNAPSHOT_BYTES = 64 * 2**10
"""A snapshot's JPEG file. That of a real walker takes under 10 kB."""

RULES = 200
"""Rules on one site."""

PREVIEWED_SIGHTINGS = 100_000
"""The newest sightings on which a rule is tried."""

ANNOUNCED_SUBJECTS = 1_000
"""Subjects that get an entity in Home Assistant: the first to have been created."""
