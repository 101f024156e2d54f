"""How frames travel from a camera to the feature service: the message and its transports."""
