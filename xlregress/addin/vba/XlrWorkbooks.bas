Attribute VB_Name = "XlrWorkbooks"
' What happens as workbooks open, without starting Python: their formulas are bound to this add-in.
Option Explicit
Option Private Module

Private Const ADDIN_FILE As String = "xlregress.xlam"
Private Const MOST_ERRORS_SEEN As Long = 1000

Private waiting As Collection
Private described As Boolean

' While a workbook is opening, or leaving Protected View, Excel refuses changes and has not calculated it.
Public Sub XlrAdoptSoon(ByVal wb As Workbook)
    If waiting Is Nothing Then Set waiting = New Collection
    waiting.Add wb
    XlrScheduleAdoption
End Sub

Public Sub XlrScheduleAdoption()
    If Not waiting Is Nothing Then Application.OnTime Now, "'" & ThisWorkbook.Name & "'!XlrAdoptWaiting"
End Sub

Public Sub XlrAdoptWaiting()
    Dim opened As Collection, wb As Workbook
    If waiting Is Nothing Then Exit Sub
    Set opened = waiting
    Set waiting = Nothing
    For Each wb In Workbooks
        If IsAmong(wb, opened) Then Adopt wb
    Next wb
    XlrDescribeFunctions
End Sub

Private Function IsAmong(ByVal wb As Workbook, ByVal books As Collection) As Boolean
    Dim other As Variant
    For Each other In books
        If other Is wb Then IsAmong = True
    Next other
End Function

Private Sub Adopt(ByVal wb As Workbook)
    On Error GoTo Failed
    XlrRelink wb, ADDIN_FILE, ThisWorkbook.FullName
    ' A workbook with macros may have its own Func1, which is unknown only while they are disabled.
    If Not wb.HasVBProject Then
        If HasUnboundFormula(wb) Then XlrEnterAgain wb
    End If
    Exit Sub
Failed:
    XlrTell wb.Name & vbLf & XlrSetting("not linked"), vbExclamation
End Sub

' Points the links to one file name, in any folder or at any web address, at newPath.
Public Sub XlrRelink(ByVal wb As Workbook, ByVal linkedFile As String, ByVal newPath As String)
    Dim sources As Variant, i As Long, oldPath As String, oldFile As String
    On Error Resume Next
    sources = wb.LinkSources(xlExcelLinks)
    On Error GoTo 0
    If Not IsArray(sources) Then Exit Sub
    For i = LBound(sources) To UBound(sources)
        oldPath = sources(i)
        oldFile = Mid$(oldPath, InStrRev(Replace(oldPath, "/", "\"), "\") + 1)
        If LCase$(oldFile) = LCase$(linkedFile) And LCase$(oldPath) <> LCase$(newPath) Then
            wb.ChangeLink oldPath, newPath, xlLinkTypeExcelLinks
        End If
    Next i
End Sub

' A file that Excel did not write names a function without its add-in, and Excel may show #NAME? for it.
Private Function HasUnboundFormula(ByVal wb As Workbook) As Boolean
    Dim ws As Worksheet, failing As Range, cell As Range, seen As Long
    On Error GoTo Done
    For Each ws In wb.Worksheets
        Set failing = FormulaCells(ws, xlErrors)
        If Not failing Is Nothing Then
            seen = 0
            For Each cell In failing.Cells
                seen = seen + 1
                If seen > MOST_ERRORS_SEEN Then Exit For
                If CStr(cell.Value2) = CStr(CVErr(xlErrName)) Then HasUnboundFormula = CallsAddin(cell.Formula)
                If HasUnboundFormula Then Exit Function
            Next cell
        End If
    Next ws
Done:
End Function

' Entering a formula again binds it to the add-in that has its function.
Public Sub XlrEnterAgain(ByVal wb As Workbook)
    Dim usualMode As Long, failureNumber As Long, failure As String
    ' Otherwise each entry would calculate all that depends on it.
    usualMode = Application.Calculation
    Application.Calculation = xlCalculationManual
    On Error GoTo Failed
    EnterEachAgain wb
    Application.Calculation = usualMode
    Exit Sub
Failed:
    failureNumber = Err.Number
    failure = Err.Description
    Application.Calculation = usualMode
    Err.Raise failureNumber, "xlregress", failure
End Sub

Private Sub EnterEachAgain(ByVal wb As Workbook)
    Dim ws As Worksheet, found As Range, cell As Range
    For Each ws In wb.Worksheets
        Set found = FormulaCells(ws, xlNumbers + xlTextValues + xlLogical + xlErrors)
        If Not found Is Nothing Then
            For Each cell In found.Cells
                If CallsAddin(cell.Formula) Then EnterAgain cell
            Next cell
            ws.Calculate
        End If
    Next ws
End Sub

' The cell is an Object because Formula2 would not compile in Excel 2016 and 2019.
Private Sub EnterAgain(ByVal cell As Object)
    Dim spilling As String
    ' Entered again, it would become text.
    If cell.NumberFormat = "@" Then Exit Sub
    If cell.HasArray Then
        If cell.Address = cell.CurrentArray.Cells(1, 1).Address Then cell.CurrentArray.FormulaArray = cell.FormulaArray
        Exit Sub
    End If
    On Error Resume Next
    spilling = cell.Formula2
    On Error GoTo 0
    If Len(spilling) > 0 Then
        cell.Formula2 = spilling
    Else
        cell.Formula = cell.Formula
    End If
End Sub

' Nothing where there are none, for which SpecialCells raises an error.
Private Function FormulaCells(ByVal ws As Worksheet, ByVal kinds As Long) As Range
    Dim eventsWereOn As Boolean
    If ws.ProtectContents Then Exit Function
    eventsWereOn = Application.EnableEvents
    On Error Resume Next
    Application.EnableEvents = False
    Set FormulaCells = ws.Cells.SpecialCells(xlCellTypeFormulas, kinds)
    ' Otherwise the error outlives this function.
    Err.Clear
    Application.EnableEvents = eventsWereOn
End Function

' True for one of our names standing alone: not the end of a longer name, and not after another file's "!".
Private Function CallsAddin(ByVal formulaText As String) As Boolean
    Dim functionName As Variant
    For Each functionName In Split(XlrSetting("functions"), " ")
        If UCase$(formulaText) Like "*[!!._0-9A-Z]" & UCase$(functionName) & "(*" Then CallsAddin = True
    Next functionName
End Function

' MacroOptions fails until a workbook is on screen, so this is tried whenever one comes to the front.
Public Sub XlrDescribeFunctions()
    Dim functionName As Variant, macroName As String, arguments As String
    If described Then Exit Sub
    On Error GoTo Done
    For Each functionName In Split(XlrSetting("functions"), " ")
        macroName = "'" & ThisWorkbook.Name & "'!" & functionName
        arguments = XlrSetting("arguments " & functionName)
        If Len(arguments) = 0 Then
            Application.MacroOptions Macro:=macroName, Description:=XlrSetting("help " & functionName), Category:="xlregress"
        Else
            Application.MacroOptions Macro:=macroName, Description:=XlrSetting("help " & functionName), Category:="xlregress", _
                ArgumentDescriptions:=Split(arguments, vbLf)
        End If
    Next functionName
    described = True
    ThisWorkbook.Saved = True
Done:
End Sub
