Attribute VB_Name = "XlrRibbon"
' The ribbon's callbacks. A button starts a conversation: Python gives orders, and hears how each went.
Option Explicit
Option Private Module

' Typing in a cell can halt a macro without a word, so being busy expires.
Private Const SECONDS_BUSY As Single = 2

Private typedOptions As String
Private yielded As Boolean
Private yieldedAt As Single

Public Sub XlrGetLabel(control As IRibbonControl, ByRef returnedVal As Variant)
    On Error Resume Next
    returnedVal = control.ID
    returnedVal = XlrSetting("label " & control.ID)
End Sub

Public Sub XlrGetTip(control As IRibbonControl, ByRef returnedVal As Variant)
    On Error Resume Next
    returnedVal = XlrSetting("tip " & control.ID)
End Sub

Public Sub XlrOnOptions(control As IRibbonControl, typed As String)
    typedOptions = typed
End Sub

Public Sub XlrOnButton(control As IRibbonControl)
    Dim reply As Variant, answer As Variant, failure As String
    If yielded And Abs(Timer - yieldedAt) < SECONDS_BUSY Then
        XlrTell XlrSetting("busy"), vbInformation
        yieldedAt = Timer
        Exit Sub
    End If
    ' Esc counts only while Python works, so it cannot cut a change to the workbook in half.
    XlrSwapCancelKey xlDisabled
    On Error GoTo Failed
    XlrShowStatus XlrSetting("working")
    reply = XlrAsk("press", Array(control.ID, typedOptions))
    ' A reply holds the conversation's number, an order, and the order's arguments. Number 0 is the last.
    Do
        TryOrder reply, answer, failure
        If reply(0) = 0 Then Exit Do
        reply = XlrAsk("proceed", Array(reply(0), answer, failure))
    Loop
    Finish
    Exit Sub
Failed:
    XlrTell Err.Description, vbExclamation
    Finish
End Sub

' The one moment at which another button can be pressed.
Public Sub XlrYield()
    yielded = True
    yieldedAt = Timer
    DoEvents
End Sub

Private Sub Finish()
    yielded = False
    XlrShowStatus False
End Sub

' Protected View refuses these two settings, and may come to the front at any time.
Public Sub XlrShowStatus(ByVal status As Variant)
    On Error Resume Next
    Application.StatusBar = status
End Sub

Public Function XlrSwapCancelKey(ByVal wanted As Long) As Long
    On Error Resume Next
    XlrSwapCancelKey = xlInterrupt
    XlrSwapCancelKey = Application.EnableCancelKey
    Application.EnableCancelKey = wanted
End Function

Private Sub TryOrder(ByRef reply As Variant, ByRef answer As Variant, ByRef failure As String)
    answer = Empty
    failure = ""
    On Error GoTo Failed
    XlrCarryOut reply, answer
    Exit Sub
Failed:
    failure = Err.Description & " (" & CStr(Err.Number) & ")"
End Sub
