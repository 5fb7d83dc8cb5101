"""What each ribbon button does. Each returns the message to end with, or "" for none."""

from xlregress.addin import orders
from xlregress.addin.buttons import article_fit, guides, self_test, suggest, table_fit
from xlregress.addin.conversations import Orders
from xlregress.errors import UserError
from xlregress.kinds import KINDS

_GUIDES = {"OpenSamples": guides.open_samples, "OpenHelp": guides.open_help, "SelfTest": self_test.run}
_FITS = {kind.button.id: kind for kind in KINDS}


def pressed(button: str, options: str) -> Orders[str]:
    """`button` is an id in ribbon.xml, and `options` what is typed in the ribbon's box."""
    if button in _GUIDES:
        return (yield from _GUIDES[button]())
    selection = yield from orders.selection()
    if selection is None:
        raise UserError(
            "Select a cell in your table first. If the workbook is in Protected View, press Enable Editing.",
            "先に表の中のセルを選択してください。保護ビューのときは [編集を有効にする] を押してください。",
        )
    if button == "FitSvr" and (objective := (yield from article_fit.find_objective(selection))):
        return (yield from article_fit.fit(objective))
    if button == "Suggest":
        return (yield from table_fit.fit(_FITS["FitSvr"], selection, options, suggest.ask_goal()))
    return (yield from table_fit.fit(_FITS[button], selection, options))
