"""What a report holds, as data.

A report's sheets refer to one another and to nothing else. They have no workbook-level names, no tables and no
add-in functions, so they can be copied together into any workbook.
"""
