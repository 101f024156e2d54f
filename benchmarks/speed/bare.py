"""FastAPI routes that do next to nothing: `python -m benchmarks.speed.bare --port N`."""

import sys

import uvicorn
from fastapi import FastAPI, UploadFile

app = FastAPI()


@app.post("/match")
async def receive(file: UploadFile) -> dict[str, int]:
    return {"bytes": len(await file.read())}


@app.get("/sightings/{sighting}/similar")
def answer(sighting: str) -> dict[str, str]:
    return {"sighting": sighting}


if __name__ == "__main__":
    uvicorn.run(app, port=int(sys.argv[-1]), log_level="warning")
