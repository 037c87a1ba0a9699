/** The nodes and expressions of a plan, and ways to rebuild them. */
@NullMarked
package org.apache.nifi.processors.iceberg.sql.plan;

import org.jspecify.annotations.NullMarked;
