"""Whether a hyperplane splits the data, with a proof either way. The way in is `decision`.

Nothing is imported here, so that the verifier runs without the search ever being loaded.
"""
