"""Layers with effects. They are drawn apart, on the CPU, and come to either renderer as images."""
