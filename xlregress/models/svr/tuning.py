"""Choosing C, epsilon and gamma by cross-validation."""

from dataclasses import replace

from xlregress.core import svr as core
from xlregress.inputs.dataset import Dataset
from xlregress.inputs.options import Options
from xlregress.models.folds import held_out_rows
from xlregress.models.svr.scaling import Scaling
from xlregress.models.svr.settings import check_row_count, gamma_of, gammas, settings_for, sigma_of
from xlregress.table import Mask


def is_open(options: Options) -> bool:
    """Whether the options leave any setting to be chosen."""
    widths = 1 if options.kernel == "linear" else len(gammas(options))
    return (len(options.C), len(options.epsilon), widths) != (1, 1, 1)


def tune(data: Dataset, options: Options) -> Options:
    """The options with one value for each setting. A setting that has one already keeps it.

    `retune` tells the fit that its settings have seen its rows.
    """
    check_row_count(len(data.y))
    if not is_open(options):
        return options
    scaling = Scaling.learn(data, options)
    folds = [_fold(data, options, held_out, scaling.y_unit) for held_out in held_out_rows(data, options)]
    kernel = replace(settings_for(options, scaling).kernel, gamma=scaling.default_gamma)
    best = core.tune(folds, kernel, options.C, options.epsilon, gammas(options), options.search).settings
    options = replace(options, C=(best.cost,), epsilon=(best.epsilon,), retune=True)
    if options.kernel == "linear":
        return replace(options, sigma=(), gamma=())
    if options.gamma or (options.kernel == "poly" and not options.sigma):
        return replace(options, gamma=(best.kernel.gamma,))
    given = {gamma_of(sigma): sigma for sigma in options.sigma}
    return replace(options, sigma=(given.get(best.kernel.gamma, sigma_of(best.kernel.gamma)),))


def _fold(data: Dataset, options: Options, held_out: Mask, common_unit: float) -> core.Fold:
    train, test = data.take(~held_out), data.take(held_out)
    scaling = Scaling.learn(train, options)
    scaled = (scaling.encode(train.x), scaling.encode_y(train.y), scaling.encode(test.x), scaling.encode_y(test.y))
    return core.Fold(*scaled, scaling.y_unit / common_unit)
