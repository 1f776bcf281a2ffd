# ruff: noqa: TID252
from .plots import show as show
from .result_plots import show_gains as show_gains
from .result_plots import show_sweeps as show_sweeps
from .widgets.comparison import Comparison as Comparison
from .widgets.face_explorer import FaceExplorer as FaceExplorer
from .widgets.grid_explorer import GridExplorer as GridExplorer
from .widgets.neighbour_explorer import NeighbourExplorer as NeighbourExplorer
from .widgets.patch_explorer import PatchExplorer as PatchExplorer
from .widgets.photo_explorer import PhotoExplorer as PhotoExplorer
from .widgets.procrustes_playground import ProcrustesPlayground as ProcrustesPlayground
from .widgets.svt_playground import SVTPlayground as SVTPlayground
from .widgets.weights_explorer import WeightsExplorer as WeightsExplorer
