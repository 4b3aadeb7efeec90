"""The commands that show or change what Lyra keeps."""
