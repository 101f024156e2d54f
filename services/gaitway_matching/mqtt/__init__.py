"""MQTT: the connection to a broker, what Home Assistant is told, and the job that publishes."""
