    private static final java.util.regex.Pattern INTERVAL_WITH_UNIT = java.util.regex.Pattern.compile(
        "(?i)\\s*([+-]?[\\d.]+)\\s*(year|month|week|day|hour|minute|second)s?\\s*");

    /** Words that other engines take for syntax where an alias may stand, and what to write in their place. */
    private static final java.util.Map<String, String> FOREIGN_SYNTAX = java.util.Map.of(
        "ANTI", "WHERE NOT EXISTS (...)",
        "SEMI", "WHERE EXISTS (...)",
        "POSITIONAL", "a join on ROW_NUMBER() OVER ()",
        "ISNULL", "IS NULL",
        "NOTNULL", "IS NOT NULL");

    private SqlLiteral intervalWithUnit(Span span, int sign, String text) {
        java.util.regex.Matcher parts = INTERVAL_WITH_UNIT.matcher(text);
        parts.matches();
        TimeUnit unit = TimeUnit.valueOf(parts.group(2).toUpperCase(Locale.ROOT));
        SqlParserPos position = span.end(this);
        return SqlParserUtil.parseIntervalLiteral(
            position, sign, parts.group(1), new SqlIntervalQualifier(unit, null, position));
    }

    /** After AS, any word is a name. */
    private void nameFollows() {
        Token next = getToken(1);
        if (next.image.matches("[A-Za-z_]\\w*")) {
            next.kind = IDENTIFIER;
        }
    }

    private SqlIdentifier unlessSyntax(SqlIdentifier alias) {
        String word = token.image.toUpperCase(Locale.ROOT);
        String instead = FOREIGN_SYNTAX.get(word);
        if (instead != null) {
            throw refusal(alias.getParserPosition(),
                word + " is not supported here. Write " + instead + ", or AS " + token.image + " if it is an alias");
        }
        return alias;
    }

    private boolean isContextVariable() {
        return getToken(1).image.matches("(?i)CURRENT_\\w+|LOCALTIME(STAMP)?|SESSION_USER|SYSTEM_USER");
    }

    private static CalciteContextException refusal(SqlParserPos position, String message) {
        CalciteContextException refusal = new CalciteContextException(message, new RuntimeException(message));
        refusal.setPosition(position.getLineNum(), position.getColumnNum());
        return refusal;
    }
