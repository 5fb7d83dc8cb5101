"""Choosing C, epsilon and gamma by cross-validation."""

from dataclasses import replace

from xlregress.core import svr as core
from xlregress.inputs.dataset import Dataset
from xlregress.kinds.svr.options import TuneOptions, check_row_count, gamma_of, sigma_of
from xlregress.kinds.svr.scaling import Scaling
from xlregress.models.folds import Fold, folds_for, scheme_for


def tune(data: Dataset, options: TuneOptions) -> TuneOptions:
    """The options with one value for each setting. A setting that has one already keeps it.

    `retune` tells the fit that its settings have seen its rows.
    """
    check_row_count(len(data.y))
    if not options.is_open:
        return options
    scaling = Scaling.learn(data, options)
    folds = [_fold(data, options, fold, scaling.y_unit) for fold in folds_for(data, options, scheme_for(data, options))]
    kernel = replace(options.settings(scaling.default_gamma).kernel, gamma=scaling.default_gamma)
    best = core.tune(folds, kernel, options.C, options.epsilon, options.gammas, options.search).settings
    options = replace(options, C=(best.cost,), epsilon=(best.epsilon,), retune=True, given=options.given - {"search"})
    if options.kernel == "linear":
        return replace(options, sigma=(), gamma=())
    if options.gamma or (options.kernel == "poly" and not options.sigma):
        return replace(options, gamma=(best.kernel.gamma,))
    given = {gamma_of(sigma): sigma for sigma in options.sigma}
    return replace(options, sigma=(given.get(best.kernel.gamma, sigma_of(best.kernel.gamma)),))


def _fold(data: Dataset, options: TuneOptions, fold: Fold, common_unit: float) -> core.Fold:
    train, test = data.take(fold.train), data.take(fold.test)
    scaling = Scaling.learn(train, options)
    scaled = (scaling.encode(train.x), scaling.encode_y(train.y), scaling.encode(test.x), scaling.encode_y(test.y))
    return core.Fold(*scaled, scaling.y_unit / common_unit)
