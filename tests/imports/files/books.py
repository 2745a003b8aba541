"""Writes workbooks with real date and duration cells."""

from datetime import datetime, timedelta

import openpyxl
from odf import table, text
from odf.opendocument import OpenDocumentSpreadsheet


def write_xlsx(path, sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([cell if cell != "" else None for cell in row])
    book.save(path)
    return path


def write_ods(path, sheets):
    book = OpenDocumentSpreadsheet()
    for name, rows in sheets.items():
        book.spreadsheet.addElement(sheet := table.Table(name=name))
        for row in rows:
            sheet.addElement(line := table.TableRow())
            for value in row or [""]:
                line.addElement(_ods_cell(value))
    book.save(str(path))
    return path


def _ods_cell(value):
    if isinstance(value, datetime):
        return table.TableCell(valuetype="date", datevalue=value.isoformat())
    if isinstance(value, timedelta):
        minutes, seconds = divmod(value.total_seconds(), 60)
        return table.TableCell(
            valuetype="time", timevalue=f"PT{minutes // 60:02.0f}H{minutes % 60:02.0f}M{seconds:02g}S"
        )
    if not isinstance(value, str):
        return table.TableCell(valuetype="float", value=value)
    cell = table.TableCell(valuetype="string") if value else table.TableCell()
    if value:
        cell.addElement(text.P(text=value))
    return cell
