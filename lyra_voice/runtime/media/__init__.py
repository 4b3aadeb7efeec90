"""Joins the player and the music folder to the mind."""
