"""Has anything changed between two data sets, and which rows show it?"""
