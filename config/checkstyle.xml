<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job. These rules are about what the code says. -->
<module name="Checker">
    <property name="charset" value="UTF-8"/>
    <module name="FileLength">
        <property name="max" value="600"/>
    </module>
    <module name="TreeWalker">
        <module name="AvoidStarImport"/>
        <module name="UnusedImports"/>
        <module name="RedundantImport"/>
        <module name="IllegalImport">
            <property name="illegalPkgs" value="sun, org.apache.iceberg.relocated"/>
        </module>
        <module name="NeedBraces"/>
        <module name="EmptyStatement"/>
        <module name="EmptyCatchBlock"/>
        <module name="EqualsHashCode"/>
        <module name="StringLiteralEquality"/>
        <module name="SimplifyBooleanExpression"/>
        <module name="SimplifyBooleanReturn"/>
        <module name="FallThrough"/>
        <module name="OneTopLevelClass"/>
        <module name="ModifierOrder"/>
        <module name="MultipleVariableDeclarations"/>
        <module name="UnusedLocalVariable"/>
        <module name="UpperEll"/>
        <module name="TypeName"/>
        <module name="MethodName"/>
        <module name="ConstantName"/>
        <module name="MemberName"/>
        <module name="ParameterName"/>
        <module name="LocalVariableName"/>
        <module name="TodoComment">
            <property name="format" value="TODO|FIXME"/>
        </module>
        <module name="MethodLength">
            <property name="max" value="100"/>
        </module>
    </module>
</module>
