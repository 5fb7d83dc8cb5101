"""With no setting, everything is learned. With any, the model is the textbook's."""

from collections.abc import Callable

from xlregress.inputs.dataset import Dataset
from xlregress.kinds.svr import learned, textbook
from xlregress.kinds.svr.model import SvrModel
from xlregress.kinds.svr.options import SvrOptions, TuneOptions


def fit(data: Dataset, options: SvrOptions) -> SvrModel:
    """The textbook model takes its defaults for the settings that are not given."""
    return learned.learn(data, options) if options.is_learned else textbook.fit(data, options)


def learner(options: TuneOptions) -> Callable[[Dataset], SvrModel]:
    """The textbook model is tuned for the settings that are not given."""
    return (lambda data: learned.learn(data, options)) if options.is_learned else textbook.tuning(options)
