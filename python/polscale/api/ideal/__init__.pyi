from .fit import ideal_fit as ideal_fit
from .predict import ideal_predict as ideal_predict
from .results import IdealPoints as IdealPoints
from .results import IdealPrediction as IdealPrediction
from .results import IdealValidation as IdealValidation
from .results import Simulation as Simulation
from .simulate import ideal_simulate as ideal_simulate
from .validate import ideal_validate as ideal_validate
