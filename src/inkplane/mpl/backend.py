"""What `MPLBACKEND=inkplane` loads: Agg, with `enable()` called."""

from matplotlib.backends.backend_agg import FigureCanvasAgg

from inkplane.mpl import enable

FigureCanvas = FigureCanvasAgg
enable()
