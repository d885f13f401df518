"""Moving a view or a camera by hand, for the app, `ip.show` and the mesh and map viewers. It has no Qt in it."""
