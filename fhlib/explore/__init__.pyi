# ruff: noqa: TID252
from .comparison import Comparison as Comparison
from .face_explorer import FaceExplorer as FaceExplorer
from .grid_explorer import GridExplorer as GridExplorer
from .neighbour_explorer import NeighbourExplorer as NeighbourExplorer
from .patch_explorer import PatchExplorer as PatchExplorer
from .photo_explorer import PhotoExplorer as PhotoExplorer
from .plots import show as show
from .procrustes_playground import ProcrustesPlayground as ProcrustesPlayground
from .svt_playground import SVTPlayground as SVTPlayground
from .weights_explorer import WeightsExplorer as WeightsExplorer
