"""3D wireframes: meshes, a camera, and hidden lines."""

from inkplane.wireframe.camera import Camera
from inkplane.wireframe.drawable import Wireframe
from inkplane.wireframe.matrices import cross, look_at, multiply, normalize, rotation, scaling, transform, translation
from inkplane.wireframe.mesh import Mesh

__all__ = [
    "Camera",
    "Mesh",
    "Wireframe",
    "cross",
    "look_at",
    "multiply",
    "normalize",
    "rotation",
    "scaling",
    "transform",
    "translation",
]
