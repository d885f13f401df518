"""The files of Xournal and Xournal++: XML pages, in points from each page's top left."""
