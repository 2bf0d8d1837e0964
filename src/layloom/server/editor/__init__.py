"""The routes behind the editor. Unlike the API they keep state, in a workspace on disk."""
