"""Silhouettes: from pictures and raw masks to aligned walks, energy images and moments."""
