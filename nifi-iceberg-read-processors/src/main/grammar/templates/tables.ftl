JoinType SemiOrAntiJoin() :
{
}
{
    [ <LEFT> ] ( <SEMI_JOIN> { return JoinType.LEFT_SEMI_JOIN; } | <ANTI_JOIN> { return JoinType.LEFT_ANTI_JOIN; } )
}

SqlNode TableVersion(SqlIdentifier table) :
{
    final SqlTypeName type;
    final SqlNode version;
}
{
    [ <FOR> ]
    (
        <VERSION> { type = SqlTypeName.VARCHAR; }
    |
        ( <TIMESTAMP> | <SYSTEM_TIME> ) { type = SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE; }
    )
    <AS> <OF> version = Expression(ExprContext.ACCEPT_NON_QUERY) {
        return versioned(table, version, type);
    }
}

SqlNode LateralView(SqlNode left) :
{
    boolean outer = false;
    final SqlIdentifier generator;
    final SqlNode rows;
    SqlIdentifier name;
    final List<String> names = new ArrayList<String>();
}
{
    <LATERAL> <VIEW> [ <OUTER> { outer = true; } ]
    generator = SimpleIdentifier() rows = ImplicitTableFunctionCallArgs(generator)
    ( name = SimpleIdentifier() { names.add(name.getSimple()); } | { names.add("exploded at " + getPos()); } )
    [ <AS> name = SimpleIdentifier() { names.add(name.getSimple()); } ( <COMMA> name = SimpleIdentifier() { names.add(name.getSimple()); } )* ]
    {
        return SqlNodes.lateral(
            left, SqlNodes.as(rows, names), outer || generator.getSimple().toUpperCase(Locale.ROOT).endsWith("_OUTER"));
    }
}

/** With MATCH_CONDITION it is Snowflake's, which keeps every left row. */
SqlNode AsOfJoin(SqlNode left) :
{
    JoinType type = JoinType.INNER;
    final SqlNode right;
    SqlNode condition = null;
    SqlNode keys;
}
{
    ( <ASOF> [ <INNER> | <LEFT> [ <OUTER> ] { type = JoinType.LEFT; } ] | <LEFT> <ASOF> { type = JoinType.LEFT; } ) <JOIN>
    right = TableRef1(ExprContext.ACCEPT_QUERY_OR_JOIN)
    [ <MATCH_CONDITION> condition = Expression(ExprContext.ACCEPT_SUB_QUERY) { type = JoinType.LEFT; } ]
    [ <ON> keys = Expression(ExprContext.ACCEPT_SUB_QUERY) { condition = SqlNodes.and(condition, keys); } ]
    {
        if (condition == null) {
            throw SqlErrors.refusal(getPos(), "Write the condition of an ASOF JOIN as ON a.key = b.key AND a.time >= b.time");
        }
        return SqlNodes.join(left, type, right, SqlNodes.function("$ASOF", condition.getParserPosition(), condition));
    }
}

/** A bare number is percent after Snowflake's SAMPLE. After TABLESAMPLE it is that there too, but rows in DuckDB. */
SqlNode Sample(SqlNode table) :
{
    final SqlNode sample;
}
{
    ( <TABLESAMPLE> sample = SampleSize(table, null) | <SAMPLE> sample = SampleSize(table, true) ) { return sample; }
}

SqlNode UsingSample(SqlNode table) :
{
    final SqlNode sample;
}
{
    <USING> <SAMPLE> sample = SampleSize(table, false) { return sample; }
}

SqlNode SampleSize(SqlNode table, Boolean percent) :
{
    final SqlNumericLiteral size;
    SqlNode seed = null;
}
{
    [ ( <BERNOULLI> | <SYSTEM> | <ROW> ) { percent = true; } ]
    (
        <LPAREN> size = UnsignedNumericLiteral() percent = SampleUnit(percent) <RPAREN>
    |
        size = UnsignedNumericLiteral() percent = SampleUnit(percent)
    )
    [ LOOKAHEAD(2) <LPAREN> ( <BERNOULLI> | <SYSTEM> ) [ <COMMA> seed = UnsignedNumericLiteral() ] <RPAREN> ]
    [ LOOKAHEAD(2) ( <REPEATABLE> | <SEED> ) <LPAREN> seed = UnsignedNumericLiteral() <RPAREN> ]
    {
        if (percent == null) {
            throw SqlErrors.refusal(size.getParserPosition(), "Engines disagree on the unit of this sample. Write PERCENT or ROWS after the number");
        }
        hasSeededSample |= seed != null;
        return percent ? TableSamples.percent(table, size, seed) : TableSamples.rows(table, size, seed);
    }
}

Boolean SampleUnit(Boolean otherwise) :
{
}
{
    ( <PERCENT> | <PERCENT_REMAINDER> ) { return true; } | <ROWS> { return false; } | { return otherwise; }
}

/** Spark's FROM VALUES (1, 'a'), (2, 'b') AS t (id, name). */
SqlNode BareValues() :
{
    final SqlNode values;
}
{
    values = TableConstructor() { return values; }
}
