/** This module has only tests. Maven's compiler warns of a module without main classes, so this file stands for them. */
package org.jmca.tests;
