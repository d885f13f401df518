"""The GPU renderer: compute shaders through wgpu. docs/architecture.md walks through a draw."""
