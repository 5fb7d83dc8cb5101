Attribute VB_Name = "XlrOrders"
' Carries out the orders that xlregress/addin/orders.py describes. Nothing is decided here.
' A place is a range as values: workbook, sheet, row, column, rows, columns, areas.
Option Explicit
Option Private Module

Private Declare PtrSafe Sub Sleep Lib "kernel32" (ByVal milliseconds As Long)
Private Declare PtrSafe Function MessageBoxW Lib "user32" (ByVal owner As LongPtr, ByVal body As LongPtr, ByVal heading As LongPtr, ByVal kind As Long) As Long

Private Const ASK_NUMBER As Long = 1
Private Const ASK_TEXT As Long = 2
Private Const ASK_RANGE As Long = 8
Private Const MOST_MATCHES As Long = 50
#If Win64 Then
Private Const BITNESS As String = "64-bit"
#Else
Private Const BITNESS As String = "32-bit"
#End If

Public Sub XlrCarryOut(ByRef reply As Variant, ByRef answer As Variant)
    Dim area As Range, wb As Workbook
    Select Case CStr(reply(1))
    Case "tell"
        XlrTell CStr(reply(2)), CLng(reply(3)), answer
    Case "ask number"
        answer = Application.InputBox(Prompt:=CStr(reply(2)), Title:="xlregress", Type:=ASK_NUMBER)
    Case "ask text"
        answer = Application.InputBox(Prompt:=CStr(reply(2)), Title:="xlregress", Default:=CStr(reply(3)), Type:=ASK_TEXT)
    Case "ask cell"
        Set area = RangeAt(reply(3))
        answer = PlaceOf(Application.InputBox(Prompt:=CStr(reply(2)), Title:="xlregress", _
            Default:=area.AddressLocal(True, True, Application.ReferenceStyle), Type:=ASK_RANGE))
    Case "wait"
        answer = StoppedWhileWaiting(CStr(reply(2)))
    Case "selection"
        If Not ActiveWorkbook Is Nothing Then
            If TypeName(ActiveSheet) = "Worksheet" Then answer = PlaceOf(ActiveWindow.RangeSelection)
        End If
    Case "locate"
        ' A dialog or an event may have brought another sheet to the front.
        Set area = RangeAt(reply(2))
        area.Worksheet.Parent.Activate
        area.Worksheet.Activate
        answer = PlaceOf(Application.Range(CStr(reply(3))))
    Case "region"
        answer = PlaceOf(RegionAround(RangeAt(reply(2))))
    Case "find"
        answer = FormulasWith(RangeAt(reply(2)).Worksheet, CStr(reply(3)))
    Case "read"
        answer = RangeAt(reply(2)).Value2
    Case "read typed"
        answer = RangeAt(reply(2)).Value
    Case "inspect"
        Set area = RangeAt(reply(2))
        answer = Array(area.HasFormula, area.MergeCells, area.Locked, area.Worksheet.ProtectContents, area.Worksheet.FilterMode)
    Case "layout"
        Set area = RangeAt(reply(2))
        answer = Array(MergedAreas(area), TotalsRows(area), HiddenRows(area))
    Case "write"
        Set area = RangeAt(reply(2))
        area.Value2 = reply(3)
    Case "calculate"
        Application.Calculate
    Case "describe"
        Set wb = Workbooks(CStr(reply(2)))
        answer = Array(wb.Date1904, SheetNames(wb), wb.FileFormat, wb.PrecisionAsDisplayed)
    Case "version"
        answer = Application.Version & "." & CStr(Application.Build) & ", " & BITNESS & ", " & Application.OperatingSystem
    Case "open"
        answer = Workbooks.Add(CStr(reply(2))).Name
    Case "bind"
        XlrEnterAgain Workbooks(CStr(reply(2)))
    Case "move sheets"
        MoveSheets Workbooks(CStr(reply(2))), Workbooks(CStr(reply(3)))
    End Select
End Sub

' MsgBox would show "?" for text outside the system's code page. As a Function, any formula could call this.
Public Sub XlrTell(ByVal message As String, ByVal kind As Long, Optional ByRef pressed As Variant)
    Dim heading As String
    heading = "xlregress"
    pressed = MessageBoxW(Application.Hwnd, StrPtr(message), StrPtr(heading), kind)
End Sub

Private Function RangeAt(ByVal place As Variant) As Range
    Dim ws As Worksheet
    Set ws = Workbooks(CStr(place(0))).Worksheets(CStr(place(1)))
    Set RangeAt = ws.Cells(CLng(place(2)), CLng(place(3))).Resize(CLng(place(4)), CLng(place(5)))
End Function

' Empty for anything but a range, such as the False of a cancelled InputBox.
Private Function PlaceOf(ByRef picked As Variant) As Variant
    Dim area As Range, areaCount As Long
    If Not IsObject(picked) Then Exit Function
    Set area = picked
    areaCount = area.Areas.Count
    Set area = XlrClipped(area.Areas(1))
    PlaceOf = Array(area.Worksheet.Parent.Name, area.Worksheet.Name, area.Row, area.Column, _
        area.Rows.Count, area.Columns.Count, areaCount)
End Function

Private Function RegionAround(ByVal area As Range) As Range
    Dim listed As ListObject
    Set listed = area.ListObject
    If listed Is Nothing Then
        Set RegionAround = area.CurrentRegion
    ElseIf listed.ShowTotals Then
        Set RegionAround = listed.Range.Resize(listed.Range.Rows.Count - 1)
    Else
        Set RegionAround = listed.Range
    End If
End Function

' Row, column and formula of each match, with Empty in the rest. Find keeps its settings for the user's next
' search, so these are the dialog's defaults.
Private Function FormulasWith(ByVal ws As Worksheet, ByVal wanted As String) As Variant
    Dim matches(1 To MOST_MATCHES) As Variant, found As Range, firstAddress As String, i As Long
    Set found = ws.Cells.Find(What:=wanted, LookIn:=xlFormulas, LookAt:=xlPart, SearchOrder:=xlByRows, MatchCase:=False)
    For i = 1 To MOST_MATCHES
        If found Is Nothing Then Exit For
        If found.Address = firstAddress Then Exit For
        If i = 1 Then firstAddress = found.Address
        matches(i) = Array(found.Row, found.Column, found.Formula)
        Set found = ws.Cells.FindNext(found)
    Next i
    FormulasWith = matches
End Function

' These three give their addresses or row numbers as text, with a space before each.
Private Function MergedAreas(ByVal area As Range) As String
    Dim i As Long, j As Long, anyMerged As Variant, cell As Range
    For j = 1 To area.Columns.Count
        anyMerged = area.Columns(j).MergeCells
        If IsNull(anyMerged) Then anyMerged = True
        If anyMerged Then
            i = 1
            Do While i <= area.Rows.Count
                Set cell = area.Cells(i, j).MergeArea
                If cell.Rows.Count + cell.Columns.Count > 2 Then MergedAreas = MergedAreas & " " & cell.Address
                i = cell.Row + cell.Rows.Count - area.Row + 1
            Loop
        End If
    Next j
End Function

Private Function TotalsRows(ByVal area As Range) As String
    Dim listed As ListObject
    For Each listed In area.Worksheet.ListObjects
        If listed.ShowTotals Then
            If Not Intersect(listed.TotalsRowRange, area) Is Nothing Then TotalsRows = TotalsRows & " " & listed.TotalsRowRange.Row
        End If
    Next listed
End Function

' Row by row, because SpecialCells fails on a protected sheet and sets off events.
Private Function HiddenRows(ByVal area As Range) As String
    Dim ws As Worksheet, numbers() As String, i As Long
    Set ws = area.Worksheet
    ReDim numbers(area.Row To area.Row + area.Rows.Count - 1)
    For i = LBound(numbers) To UBound(numbers)
        If ws.Rows(i).Hidden Then numbers(i) = " " & i
    Next i
    HiddenRows = Join(numbers, "")
End Function

Private Function SheetNames(ByVal wb As Workbook) As Variant
    Dim titles() As Variant, i As Long
    ReDim titles(1 To wb.Sheets.Count)
    For i = 1 To wb.Sheets.Count
        titles(i) = wb.Sheets(i).Name
    Next i
    SheetNames = titles
End Function

' Copied in one step, the sheets' formulas and charts point at one another's copies.
Private Sub MoveSheets(ByVal fromBook As Workbook, ByVal toBook As Workbook)
    Dim firstSheet As String
    firstSheet = fromBook.Sheets(1).Name
    fromBook.Sheets.Copy After:=toBook.Sheets(toBook.Sheets.Count)
    XlrRelink toBook, fromBook.Name, toBook.FullName
    fromBook.Close SaveChanges:=False
    toBook.Activate
    ' Selecting one sheet ends the group, in which typing would change them all.
    toBook.Sheets(firstSheet).Select
End Sub

Private Function StoppedWhileWaiting(ByVal progressText As String) As Boolean
    Dim i As Long
    XlrShowStatus progressText
    On Error GoTo Interrupted
    XlrSwapCancelKey xlErrorHandler
    For i = 1 To 10
        Sleep 20
        XlrYield
    Next i
    XlrSwapCancelKey xlDisabled
    Exit Function
Interrupted:
    StoppedWhileWaiting = (Err.Number = XLR_ESC_PRESSED)
    XlrSwapCancelKey xlDisabled
End Function
