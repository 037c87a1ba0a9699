SqlNode Statement() :
{
    final SqlNode query;
}
{
    (
        query = Show()
    |
        ( <DESCRIBE> | <DESC> ) { explanation = Explanation.COLUMNS; } query = Described()
    |
        [ <EXPLAIN> { explanation = Explanation.PLAN; } [ <ANALYZE> { explanation = Explanation.PROFILE; } ] ]
        query = OrderedQueryOrExpr(ExprContext.ACCEPT_QUERY)
    )
    <EOF> { return query; }
}

SqlNode Described() :
{
    final SqlNode described;
}
{
    [ <TABLE> ] described = CompoundTableIdentifier() { return SqlNodes.selectAll(described, null); }
|
    described = OrderedQueryOrExpr(ExprContext.ACCEPT_QUERY) { return described; }
}

SqlNode Show() :
{
    final Span s;
    final String listed;
    SqlIdentifier name = null;
    String pattern = null;
}
{
    <SHOW> { s = span(); }
    (
        <COLUMNS> ( <IN> | <FROM> ) name = CompoundTableIdentifier() {
            explanation = Explanation.COLUMNS;
            return SqlNodes.selectAll(name, null);
        }
    |
        (
            ( <NAMESPACES> | <SCHEMAS> | <DATABASES> ) { listed = "NAMESPACE"; }
        |
            <TABLES> { listed = "TABLE"; }
        |
            <VIEWS> { listed = "VIEW"; }
        )
        [ ( <IN> | <FROM> ) name = CompoundTableIdentifier() ] [ <LIKE> pattern = SimpleStringLiteral() ] {
            return listing(listed, name, pattern, s.end(this));
        }
    )
}

SqlNode FromFirst() :
{
    final SqlNode from;
    final SqlSelect select;
    SqlNode clause;
    SqlNodeList list;
}
{
    <FROM> from = FromClause() { select = SqlNodes.selectAll(from, null); }
    [
        <SELECT> { select.getSelectList().clear(); }
        [ clause = AllOrDistinct() { select.setOperand(0, SqlNodeList.of(clause)); } ]
        AddSelectItems(select.getSelectList())
    ]
    [ clause = Where() { select.setWhere(clause); } ]
    [ list = GroupBy() { select.setGroupBy(list); } ]
    [ clause = Having() { select.setHaving(clause); } ]
    [ clause = Qualify() { select.setQualify(clause); } ]
    { return select; }
}

void AddSelectItems(List<SqlNode> items) :
{
}
{
    AddSelectItem(items) ( LOOKAHEAD(2) <COMMA> AddSelectItem(items) )* [ LOOKAHEAD(<COMMA> <FROM>) <COMMA> ]
}

void GroupingSuffix(List<SqlNode> keys) :
{
    final SqlOperator sets;
}
{
    <WITH> ( <ROLLUP> { sets = SqlStdOperatorTable.ROLLUP; } | <CUBE> { sets = SqlStdOperatorTable.CUBE; } ) {
        SqlNode all = sets.createCall(getPos(), new ArrayList<SqlNode>(keys));
        keys.clear();
        keys.add(all);
    }
}

SqlNode DistinctOn() :
{
    final Span s;
    final SqlNodeList keys;
}
{
    <DISTINCT> { s = span(); } <ON> <LPAREN> keys = ExpressionCommaList(s, ExprContext.ACCEPT_SUB_QUERY) <RPAREN> {
        return SyntaxOperators.DISTINCT_ON.createCall(s.end(this), keys.getList());
    }
}

SqlIdentifier Alias() :
{
    final boolean bare = token.kind != AS;
    final SqlIdentifier alias;
}
{
    alias = SimpleIdentifier() {
        return bare ? unlessSyntax(alias) : alias;
    }
}
