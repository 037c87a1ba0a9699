/** What the grammar and the analyser share: the nodes that they build, their limits and their errors. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.syntax;

import org.jspecify.annotations.NullMarked;
