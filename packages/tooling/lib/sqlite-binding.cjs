// Stands in for `bindings`, so that better-sqlite3's JavaScript can be bundled and only its binary loaded from disk.
const BINARY = 'better-sqlite3/build/Release/better_sqlite3.node';

module.exports = () => require(BINARY);
