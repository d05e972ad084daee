from .fit import scale_fit as scale_fit
from .predict import scale_predict as scale_predict
from .results import ScalePrediction as ScalePrediction
from .results import TopicScale as TopicScale
from .results import Wordfish as Wordfish
from .wordfish import scale_wordfish as scale_wordfish
