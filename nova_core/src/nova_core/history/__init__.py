"""The one door to the user's files: steps, their timeline, journal and store, and views of them."""
