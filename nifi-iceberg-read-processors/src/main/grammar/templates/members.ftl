    private static final java.util.regex.Pattern INTERVAL_WITH_UNIT = java.util.regex.Pattern.compile(
        "(?i)\\s*([+-]?[\\d.]+)\\s*(year|month|week|day|hour|minute|second)s?\\s*");

    /** The analyser puts functions and windows in the place of these. */
    public static final SqlBinaryOperator AT_TIME_ZONE = infix("AT TIME ZONE", 70);
    public static final SqlBinaryOperator JSON_ARROW = infix("->", 62);
    public static final SqlBinaryOperator JSON_TEXT_ARROW = infix("->>", 62);
    public static final SqlOperator DISTINCT_ON = new org.apache.calcite.sql.SqlSpecialOperator("DISTINCT ON", SqlKind.OTHER);

    /** What follows each AS OF, by the name that stands before its table's as if it were a namespace. */
    public final java.util.Map<String, SqlNode> versions = new java.util.LinkedHashMap<String, SqlNode>();

    private static SqlBinaryOperator infix(String name, int precedence) {
        return new SqlBinaryOperator(name, SqlKind.OTHER, precedence, true, null, null, null);
    }

    private static boolean isJsonKey(Token next) {
        return next.kind == QUOTED_STRING || next.kind == UNSIGNED_INTEGER_LITERAL;
    }

    private static boolean endsClause(Token next) {
        return java.util.Set.of(EOF, RPAREN, HAVING, WINDOW, QUALIFY, ORDER, LIMIT, OFFSET, FETCH, UNION, INTERSECT, EXCEPT)
            .contains(next.kind);
    }

    /** Calcite's SELECT has no place of its own for it. */
    private static void keepDistinctOn(SqlSelect select, SqlNode keys) {
        if (keys != null) {
            if (select.getQualify() != null) {
                throw refusal(keys.getParserPosition(), "DISTINCT ON and QUALIFY cannot be in one SELECT. Put one in a subquery");
            }
            select.setQualify(keys);
        }
    }

    private SqlIdentifier versioned(SqlIdentifier table, SqlNode version, SqlTypeName type) {
        String name = "version " + (versions.size() + 1);
        SqlParserPos position = version.getParserPosition();
        versions.put(name, SqlStdOperatorTable.CAST.createCall(
            position, version, new SqlDataTypeSpec(new SqlBasicTypeNameSpec(type, position), position)));
        return table.add(0, name, table.getParserPosition());
    }

    private static SqlNode explode(
            SqlNode left, boolean outer, SqlIdentifier generator, SqlNode exploded, SqlIdentifier alias, List<SqlNode> names,
            SqlParserPos position) {
        if (!generator.getSimple().equalsIgnoreCase("explode")) {
            throw refusal(generator.getParserPosition(), "LATERAL VIEW takes only explode. Write UNNEST(...) WITH ORDINALITY for positions");
        }
        names.addAll(0, List.of(SqlStdOperatorTable.UNNEST.createCall(position, exploded), alias));
        return new SqlJoin(
            position, left, SqlLiteral.createBoolean(false, position), (outer ? JoinType.LEFT : JoinType.CROSS).symbol(position),
            SqlStdOperatorTable.AS.createCall(position, names),
            (outer ? JoinConditionType.ON : JoinConditionType.NONE).symbol(position),
            outer ? SqlLiteral.createBoolean(true, position) : null);
    }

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

    /** DuckDB's POSITIONAL JOIN would pass for an alias and an inner join. */
    private SqlIdentifier unlessSyntax(SqlIdentifier alias) {
        if (token.image.equalsIgnoreCase("POSITIONAL")) {
            throw refusal(alias.getParserPosition(),
                "POSITIONAL is not supported here. Write a join on ROW_NUMBER() OVER (), or AS " + token.image + " if it is an alias");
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
