// Stands in for the modules of Node that libraries name but do not use in a browser.
export default {}
