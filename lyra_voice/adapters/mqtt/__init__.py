"""The MQTT broker that joins rooms."""
