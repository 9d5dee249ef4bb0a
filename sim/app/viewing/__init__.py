"""Reads the app into the views of one frame. Reading changes nothing that is learned."""
