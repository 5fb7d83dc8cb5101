"""What the add-in says before Python runs. The build writes it on the add-in's own sheet, in both languages."""

from xlregress.functions import FUNCTIONS
from xlregress.host import Words
from xlregress.kinds import KINDS

_LABELS = {
    "FitGroup": Words("Models", "モデル"),
    "Suggest": Words("Suggest", "提案"),
    "FitOptions": Words("Options", "オプション"),
    "GuideGroup": Words("Guide", "ガイド"),
    "OpenSamples": Words("Samples", "サンプル"),
    "OpenHelp": Words("Help", "ヘルプ"),
    "SelfTest": Words("Self-test", "動作確認"),
}
_TIPS = {
    "Suggest": Words(
        "Finds the inputs that best serve your goal, or the experiments to try next. Select a cell in your table first.",
        "目標に最も合う入力値や、次に試す実験を提案します。先に表の中のセルを選択してください。",
    ),
    "FitOptions": Words(
        "Options for the next fit of a table, as in a formula: ignore=ID; transform=log. Usually left empty.",
        "表の分析に使うオプションです。数式と同じく ignore=ID; transform=log のように書きます。通常は空欄です。",
    ),
    "OpenSamples": Words("Opens a copy of each sample workbook.", "サンプル ブックのコピーを開きます。"),
    "OpenHelp": Words("Lists every function, with an example.", "すべての関数を使用例とともに一覧にします。"),
    "SelfTest": Words(
        "Calculates known formulas in a new workbook, and shows which gave the right result.",
        "結果のわかっている数式を新しいブックで計算し、正しく動いたかどうかを表示します。",
    ),
}
_MESSAGES = {
    "language": Words("en", "ja"),
    "working": Words("xlregress is working…", "xlregress: 処理中…"),
    "stopped": Words(
        "Stopped with Esc. To calculate again, press F2 and Enter in the cell, or Ctrl+Alt+F9 for all cells.",
        "Esc で中止しました。計算し直すには、セルで F2、Enter の順に押すか、Ctrl+Alt+F9 で全体を再計算してください。",
    ),
    "busy": Words(
        "xlregress is still working. Wait for it, or press Esc to stop it.",
        "xlregress は処理中です。終わるまで待つか、Esc で中止してください。",
    ),
    "python did not start": Words(
        'xlregress could not start Python. Run "xlregress addin check" in a terminal to see why.',
        "Python を起動できません。ターミナルで xlregress addin check を実行すると、原因がわかります。",
    ),
    "python stopped": Words(
        'Python stopped without an answer. Try a smaller range, or run "xlregress addin check" in a terminal.',
        "Python が途中で終了しました。範囲を小さくするか、ターミナルで xlregress addin check を実行してください。",
    ),
    "not linked": Words(
        "This workbook's xlregress formulas could not be linked to your copy of the add-in. "
        "Unprotect its sheets, save it, and open it again.",
        "このブックの xlregress の数式を、お使いのアドインにリンクできませんでした。"
        "シートの保護を解除して保存し、開き直してください。",
    ),
}


def texts() -> dict[str, Words]:
    """By the key under which the VBA looks them up."""
    found = _MESSAGES | {f"label {control}": words for control, words in _LABELS.items()}
    found |= {f"tip {control}": words for control, words in _TIPS.items()}
    for button in (kind.button for kind in KINDS):
        found |= {f"label {button.id}": button.label, f"tip {button.id}": button.tip}
    for name, function in FUNCTIONS.items():
        helps = [kind.help for kind in function.parameters.values()]
        found[f"help {name}"] = function.help
        found[f"arguments {name}"] = Words("\n".join(each.en for each in helps), "\n".join(each.ja for each in helps))
    return found
