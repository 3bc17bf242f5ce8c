"""The HTML report: `report.html` holds the overview, and `report/*.js` the documents."""
