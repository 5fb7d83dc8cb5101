Attribute VB_Name = "XlrFormulas"
' The body of every worksheet function. Values cross to Python, never objects.
Option Explicit
Option Private Module

Private Declare PtrSafe Function GetCurrentProcessId Lib "kernel32" () As Long

Private Const FIRST_ARGUMENT As Long = 6
Private Const LAST_POSITION As Long = 9
Private Const SEND_AGAIN As Long = -1
Private Const STOPPED_BY_ESC As Long = -2

' A formula that is filled down sends the same ranges again and again, and comparing is quicker than sending.
' So Python gives a ticket for each large range that it keeps, and an equal range is sent as its ticket.
Private keptCells(0 To LAST_POSITION) As Variant
Private keptTickets(0 To LAST_POSITION) As Variant
' A model that a fit has spilled need not even be read: nobody can edit it, and a new fit changes its check value.
Private ticketsBySeal As New Collection

' One Esc stops a whole recalculation, whose cells follow one another without a pause.
Private Const SECONDS_BETWEEN_CELLS As Single = 0.3
Private stopping As Boolean
Private stoppedAt As Single

Public Function XlrFormula(ByVal functionName As String, ByVal returnsTable As Boolean, ByRef given As Variant) As Variant
    Dim usualKey As Long, failure As String
    ' By default, Esc would open VBA's debugger.
    usualKey = XlrSwapCancelKey(xlErrorHandler)
    On Error GoTo Failed
    If stopping And Abs(Timer - stoppedAt) < SECONDS_BETWEEN_CELLS Then Err.Raise XLR_ESC_PRESSED
    stopping = False
    XlrFormula = Calculated(functionName, returnsTable, given)
    XlrSwapCancelKey usualKey
    Exit Function
Failed:
    failure = Err.Description
    stopping = (Err.Number = XLR_ESC_PRESSED)
    stoppedAt = Timer
    XlrSwapCancelKey usualKey
    If stopping Then failure = XlrSetting("stopped")
    ' Not #N/A, which other formulas would take for a gap in the data.
    If returnsTable Then
        XlrFormula = Array(CVErr(xlErrValue), Left$(failure, 255))
    Else
        XlrFormula = CVErr(xlErrValue)
    End If
End Function

Private Function Calculated(ByVal functionName As String, ByVal returnsTable As Boolean, ByRef given As Variant) As Variant
    Dim request() As Variant, tickets(0 To LAST_POSITION) As Variant, reply As Variant, i As Long, area As Range
    Dim seal As String, sealedTicket As String
    ReDim request(0 To FIRST_ARGUMENT + UBound(given))
    request(0) = functionName
    If returnsTable Then
        request(1) = CallerUses1904()
        request(2) = ToolbarIsOff()
    End If
    request(4) = GetCurrentProcessId()
    If Left$(functionName, 6) = "MODEL_" Then seal = ModelSeal(given(0))
    If Len(seal) > 0 Then sealedTicket = TicketFor(seal)
    For i = 0 To UBound(given)
        If i = 0 And Len(sealedTicket) > 0 Then
            tickets(0) = sealedTicket
        ElseIf Not IsObject(given(i)) Then
            If Not IsMissing(given(i)) Then request(FIRST_ARGUMENT + i) = given(i)
        ElseIf given(i).Areas.Count > 1 Then
            request(3) = i
        Else
            Set area = XlrClipped(given(i))
            request(FIRST_ARGUMENT + i) = area.Value2
            If SameCells(request(FIRST_ARGUMENT + i), keptCells(i)) Then
                tickets(i) = keptTickets(i)
                request(FIRST_ARGUMENT + i) = Empty
            ElseIf IsUncalculated(area, request(FIRST_ARGUMENT + i)) Then
                ' Excel calls again once it has calculated them.
                Calculated = CVErr(xlErrNA)
                Exit Function
            ElseIf IsEmpty(request(FIRST_ARGUMENT + i)) Then
                ' Empty alone stands for an omitted argument.
                request(FIRST_ARGUMENT + i) = Array(Empty)
            End If
        End If
    Next i
    request(5) = tickets
    reply = XlrAsk("formula", request)
    If reply(0) = STOPPED_BY_ESC Then Err.Raise XLR_ESC_PRESSED
    If reply(0) = SEND_AGAIN Then
        ' Python no longer knows a ticket.
        Erase keptCells
        Set ticketsBySeal = New Collection
        Calculated = Calculated(functionName, returnsTable, given)
        Exit Function
    End If
    For i = 0 To UBound(given)
        If IsObject(given(i)) And Len(reply(3 + i)) > 0 Then
            keptCells(i) = Empty
            keptTickets(i) = reply(3 + i)
            keptCells(i) = request(FIRST_ARGUMENT + i)
        End If
    Next i
    If Len(seal) > 0 And Len(sealedTicket) = 0 Then
        If Len(tickets(0) & reply(3)) > 0 Then ticketsBySeal.Add CStr(keptTickets(0)), seal
    End If
    Calculated = WithErrorCells(reply)
End Function

' A range that runs to the edge of the sheet, such as A:A, ends where the sheet's contents end.
Public Function XlrClipped(ByVal area As Range) As Range
    Dim ws As Worksheet, rowCount As Long, columnCount As Long
    Set ws = area.Worksheet
    rowCount = area.Rows.Count
    columnCount = area.Columns.Count
    If area.Row + rowCount > ws.Rows.Count Then rowCount = ws.UsedRange.Row + ws.UsedRange.Rows.Count - area.Row
    If area.Column + columnCount > ws.Columns.Count Then columnCount = ws.UsedRange.Column + ws.UsedRange.Columns.Count - area.Column
    If rowCount < 1 Then rowCount = 1
    If columnCount < 1 Then columnCount = 1
    Set XlrClipped = area.Resize(rowCount, columnCount)
End Function

' "" unless the range is the whole spill of a fit, which ends with a label, the check value and the key "check".
' The cell is an Object because SpillingToRange would not compile in Excel 2016 and 2019.
Private Function ModelSeal(ByRef argument As Variant) As String
    Dim corner As Object, lastRow As Variant
    If Not IsObject(argument) Then Exit Function
    On Error GoTo NoSpill
    Set corner = argument.Cells(1, 1)
    If Not UCase$(corner.Formula) Like "=*_FIT(*" Then Exit Function
    If corner.SpillingToRange.Address <> argument.Address Then Exit Function
    lastRow = argument.Cells(argument.Rows.Count, 1).Resize(1, 3).Value2
    If VarType(lastRow(1, 2)) <> vbDouble Or VarType(lastRow(1, 3)) <> vbString Then Exit Function
    If lastRow(1, 3) = "check" Then ModelSeal = argument.Address(External:=True) & " " & CStr(lastRow(1, 2))
NoSpill:
End Function

Private Function TicketFor(ByVal seal As String) As String
    On Error Resume Next
    TicketFor = ticketsBySeal.Item(seal)
End Function

Private Function SameCells(ByRef current As Variant, ByRef earlier As Variant) As Boolean
    Dim i As Long, j As Long, kind As Long
    If Not (IsArray(current) And IsArray(earlier)) Then Exit Function
    If UBound(current, 1) <> UBound(earlier, 1) Or UBound(current, 2) <> UBound(earlier, 2) Then Exit Function
    For j = 1 To UBound(current, 2)
        For i = 1 To UBound(current, 1)
            ' VBA holds Empty equal to 0 and to "".
            kind = VarType(current(i, j))
            If kind <> VarType(earlier(i, j)) Then Exit Function
            If kind = vbError Then
                If CStr(current(i, j)) <> CStr(earlier(i, j)) Then Exit Function
            ElseIf current(i, j) <> earlier(i, j) Then
                Exit Function
            End If
        Next i
    Next j
    SameCells = True
End Function

' A formula that Excel has yet to calculate reads as Empty, which Python would take for a gap in the data.
Private Function IsUncalculated(ByVal area As Range, ByRef areaValues As Variant) As Boolean
    Dim anyFormula As Variant, i As Long, j As Long
    anyFormula = area.HasFormula
    If IsNull(anyFormula) Then anyFormula = True
    If Not anyFormula Then Exit Function
    If Not IsArray(areaValues) Then
        IsUncalculated = IsEmpty(areaValues)
        Exit Function
    End If
    For j = 1 To UBound(areaValues, 2)
        For i = 1 To UBound(areaValues, 1)
            If IsEmpty(areaValues(i, j)) Then
                IsUncalculated = area.Cells(i, j).HasFormula
                If IsUncalculated Then Exit Function
            End If
        Next i
    Next j
End Function

' The reply starts with the number of error cells, the cells, and a row, a column and a code for each error.
Private Function WithErrorCells(ByRef reply As Variant) As Variant
    Dim result As Variant, marks As Variant, i As Long
    result = reply(1)
    marks = reply(2)
    For i = 0 To reply(0) - 1
        result(marks(i, 0), marks(i, 1)) = CVErr(marks(i, 2))
    Next i
    If UBound(result, 1) = 0 And UBound(result, 2) = 0 Then
        WithErrorCells = result(0, 0)
    Else
        WithErrorCells = result
    End If
End Function

Private Function CallerUses1904() As Boolean
    If TypeName(Application.Caller) = "Range" Then CallerUses1904 = Application.Caller.Worksheet.Parent.Date1904
End Function

' Excel has no property for the Function Wizard. The first button of the old toolbar is off while it is open.
Private Function ToolbarIsOff() As Boolean
    On Error Resume Next
    ToolbarIsOff = Not Application.CommandBars("Standard").Controls(1).Enabled
End Function
