Attribute VB_Name = "XlrPython"
' Starts one Python through xlwings' DLL, and calls xlregress.addin.server in it.
' The command comes from the add-in's own sheet, so no workbook has a say in what runs.
Option Explicit
Option Private Module

#If Win64 Then
Private Const DLL_KEY As String = "dll64"
Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings64-XLWINGS_VERSION.dll" (ByRef outcome As Variant, ByVal commandLine As String, ByVal activation As Long) As Long
#Else
Private Const DLL_KEY As String = "dll32"
Private Declare PtrSafe Function XLPyDLLActivateAuto Lib "xlwings32-XLWINGS_VERSION.dll" (ByRef outcome As Variant, ByVal commandLine As String, ByVal activation As Long) As Long
#End If
Private Declare PtrSafe Function LoadLibraryA Lib "kernel32" (ByVal libraryPath As String) As LongPtr

Public Const XLR_ESC_PRESSED As Long = 18
Private Const CALL_CANCELLED As Long = -2147418110
Private Const ACTIVATE_SERVER As Long = 1
Private Const END_SERVER As Long = -1
Private Const PYTHON_FAILED As Long = 1000
Private Const SECONDS_BETWEEN_STARTS As Long = 10

Private server As Object
Private startFailed As Boolean
Private startFailedAt As Single

' Raises an error, described for the user, when Python does not answer.
Public Function XlrAsk(ByVal entry As String, ByRef request As Variant) As Variant
    Dim attempt As Long, failure As Long, build As String, spoken As String, unused As Variant
    build = XlrSetting("build")
    spoken = XlrSetting("language")
    ' A Python that has died shows only when it is called, so the second attempt has a new one.
    For attempt = 1 To 2
        If server Is Nothing Then StartPython
        On Error Resume Next
        XlrAsk = server.CallUDF("xlregress.addin.server", CStr(entry), Array(build, spoken, request))
        failure = Err.Number
        On Error GoTo 0
        If failure = 0 Then Exit Function
        ' Python is well, and must not start the same work again.
        If failure = XLR_ESC_PRESSED Or failure = CALL_CANCELLED Then Err.Raise XLR_ESC_PRESSED
        Set server = Nothing
        XLPyDLLActivateAuto unused, XlrSetting("command"), END_SERVER
    Next attempt
    Err.Raise PYTHON_FAILED, "xlregress", XlrSetting("python stopped")
End Function

Private Sub StartPython()
    Dim outcome As Variant
    ' Without this pause, every formula on a sheet would wait for its own failed start.
    If Not startFailed Or Abs(Timer - startFailedAt) > SECONDS_BETWEEN_STARTS Then
        startFailed = True
        If LoadLibraryA(XlrSetting(DLL_KEY)) <> 0 Then
            startFailed = (XLPyDLLActivateAuto(outcome, XlrSetting("command"), ACTIVATE_SERVER) <> 0)
        End If
        startFailedAt = Timer
    End If
    If startFailed Then Err.Raise PYTHON_FAILED, "xlregress", XlrSetting("python did not start")
    Set server = outcome
End Sub
