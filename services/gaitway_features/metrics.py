"""What a feature worker tells Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge


class Metrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(f"gaitway_{name}", meaning, labels, registry=registry)

        def gauge(name: str, meaning: str) -> Gauge:
            return Gauge(f"gaitway_{name}", meaning, registry=registry)

        self.frames = counter("frames", "Frames read, resent ones included.", "camera")
        self.rejected = counter("rejected_entries", "Malformed entries set aside.", "camera")
        self.passages = counter(
            "passages", "Passes by what closed them and what came of them.", "closing", "outcome"
        )
        self.walks = counter("live_walks", "Walks stored, by why they are unusable.", "cause")
        self.lag = gauge("stream_lag_seconds", "How far behind its cameras the worker is.")
        self.cameras = gauge("leased_cameras", "Cameras that this worker reads.")
        self.tracks = gauge("open_tracks", "Tracks in memory.")
