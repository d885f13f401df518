"""Lowering: from items to the primitives that renderers know, for one view.

Those are strokes with round ends, fills, images and planes; the CPU also fills copies as they are.
Each item passes through the stages that it needs, as a *trace* (see layout.py).
"""
